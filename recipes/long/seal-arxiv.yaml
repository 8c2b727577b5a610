# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/long/seal-arxiv.yaml
#
# SEAL, after Zhao et al. 2020, but from a pretrained model. Not run at full scale.
method: seal
model: facebook/bart-base
dataset: ccdv/arxiv-summarization
dataset_config: section
max_source_length: 8192
snippet_length: 64
segment_length: 32
attended_length: 512
output_dir: runs/seal-arxiv
