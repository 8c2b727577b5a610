# accelerate launch --config_file recipes/accelerate/cpu.yaml -m hfsum train recipes/long/hybrid-laptop.yaml --train_file train.jsonl --validation_file validation.jsonl
#
# HipoRank chooses what t5-small reads.
method: hybrid
selector: hiporank
model: google-t5/t5-small
output_dir: runs/hybrid-laptop
