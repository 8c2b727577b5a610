# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/long/bigbird-arxiv.yaml
#
# BigBird from Pegasus, after Zaheer et al. 2020. Not run at full scale.
method: bigbird
model: google/pegasus-large
dataset: ccdv/arxiv-summarization
dataset_config: section
max_source_length: 3072
gradient_checkpointing: true
learning_rate: 1.0e-4
label_smoothing_factor: 0.1
num_beams: 5
output_dir: runs/bigbird-arxiv
