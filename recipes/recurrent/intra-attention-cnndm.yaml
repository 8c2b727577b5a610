# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/recurrent/intra-attention-cnndm.yaml
#
# The likelihood model of Paulus et al. 2018. Not run at full scale.
# The paper starts from GloVe: add --word_vectors glove.6B.100d.txt.
method: intra-attention
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/intra-attention-cnndm
long_input: truncate
vocab_size: 150000
output_size: 50000
embedding_size: 100
hidden_size: 200
decoder_size: 400
selective_read: false
own_tokens: 0.25
max_source_length: 800
max_target_length: 100
per_device_train_batch_size: 50
learning_rate: 1e-3
num_beams: 5
no_repeat_ngram_size: 3
