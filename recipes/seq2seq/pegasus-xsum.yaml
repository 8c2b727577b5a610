# accelerate launch --config_file recipes/accelerate/fsdp.yaml -m hfsum train recipes/seq2seq/pegasus-xsum.yaml
#
# PEGASUS (Zhang et al. 2020) on XSum, sharded over GPUs. Not run at full scale.
# It uses AdamW and a smaller batch, where the paper uses Adafactor.
model: google/pegasus-large
dataset: EdinburghNLP/xsum
output_dir: runs/pegasus-xsum
long_input: truncate
max_source_length: 512
max_target_length: 64
max_steps: 30000
per_device_train_batch_size: 8
gradient_accumulation_steps: 4
learning_rate: 5e-5
label_smoothing_factor: 0.1
num_beams: 8
length_penalty: 0.8
