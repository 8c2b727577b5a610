# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/long/led-arxiv.yaml
#
# LED-large at 16,384 tokens, after Beltagy et al. 2020. Not run at full scale.
method: led
model: facebook/bart-large
dataset: ccdv/arxiv-summarization
dataset_config: section
max_source_length: 16384
gradient_checkpointing: true
per_device_train_batch_size: 1
gradient_accumulation_steps: 4
learning_rate: 3.0e-5
num_beams: 4
output_dir: runs/led-arxiv
