# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/t5-self-critical.yaml --train_file train.csv --validation_file validation.csv
#
# Fine-tunes t5-small on your own data, and then raises its ROUGE.
model: google-t5/t5-small
objective: self-critical
output_dir: runs/t5-self-critical
