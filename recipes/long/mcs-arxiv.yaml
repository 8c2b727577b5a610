# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/long/mcs-arxiv.yaml
#
# LoBART's selector by itself, for any hybrid. Not run at full scale.
method: mcs
dataset: ccdv/arxiv-summarization
dataset_config: section
words: 220
output_dir: runs/mcs-arxiv
