# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/t5-rloo-lora.yaml --train_file train.csv --validation_file validation.csv
#
# Fine-tunes Flan-T5 with LoRA, and then trains it on weighted rewards, close to where it was.
# A reward of your own goes in as `rewards.py:function: weight`. Not run at full scale.
model: google/flan-t5-base
objective: rloo
output_dir: runs/t5-rloo-lora
lora: true
kl_weight: 0.002
rewards:
  rouge2: 1
  rougeLsum: 1
  length: 0.1
  repetition: 0.2
