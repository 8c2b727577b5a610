# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/long/hepos-arxiv.yaml
#
# Hepos over a windowed encoder, after Huang et al. 2021. Not run at full scale.
method: hepos
model: facebook/bart-large
dataset: ccdv/arxiv-summarization
dataset_config: section
max_source_length: 10240
stride: 4
gradient_checkpointing: true
optim: adafactor
learning_rate: 7.0e-5
warmup_steps: 1000
max_steps: 20000
output_dir: runs/hepos-arxiv
