# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/t5-adversarial.yaml --train_file train.csv --validation_file validation.csv
#
# Fine-tunes t5-small on your own data, and then trains it against a discriminator.
model: google-t5/t5-small
objective: adversarial
output_dir: runs/t5-adversarial
