# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/seq2seq/flan-t5-lora.yaml --train_file train.csv
#
# A larger model on your own data, in little GPU memory. Not run at full scale.
model: google/flan-t5-base
output_dir: runs/flan-t5-lora
lora: true
gradient_checkpointing: true
