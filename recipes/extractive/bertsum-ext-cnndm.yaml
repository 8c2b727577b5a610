# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml -m hfsum train recipes/extractive/bertsum-ext-cnndm.yaml
#
# BERTSumExt with the settings of Liu & Lapata (2019). A rate of c / sqrt(warm-up) is their schedule's peak.
# Not run at full scale.
method: bertsum-ext
model: google-bert/bert-base-uncased
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/bertsum-ext-cnndm
surface_features: false
lr_scheduler_type: inverse_sqrt
learning_rate: 2.0e-5
warmup_steps: 10000
encoder_learning_rate: 2.0e-5
encoder_warmup_steps: 10000
max_steps: 50000
batch_tokens: 6000
sentences: 3
block_trigrams: true
