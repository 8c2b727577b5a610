# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/long/lobart-arxiv.yaml
#
# LoBART with multitask content selection, after Manakul & Gales 2021. Not run at full scale.
method: lobart
model: facebook/bart-large-cnn
dataset: ccdv/arxiv-summarization
dataset_config: section
max_source_length: 4096
attention_window: 1024
lr_scheduler_type: inverse_sqrt
learning_rate: 1.4e-5
warmup_steps: 20000
num_beams: 4
length_penalty: 2.0
no_repeat_ngram_size: 3
output_dir: runs/lobart-arxiv
