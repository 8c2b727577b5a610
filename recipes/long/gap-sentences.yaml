# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/long/gap-sentences.yaml --train_file documents.jsonl
#
# The pretraining of Pegasus (Zhang et al. 2020) on documents that have no summaries.
model: facebook/bart-base
objective: gap-sentences
gap_ratio: 0.3
output_dir: runs/gap-sentences
