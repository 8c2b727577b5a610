# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/long/dancer-pegasus.yaml --train_file train.jsonl --validation_file validation.jsonl
#
# DANCER, after Gidiotis & Tsoumakas 2020, for rows with titled sections. Not run at full scale.
method: dancer
model: google/pegasus-large
max_source_length: 512
max_target_length: 128
optim: adafactor
learning_rate: 1.0e-4
num_beams: 3
output_dir: runs/dancer-pegasus
