# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/recurrent/time-decay-cnndm.yaml
#
# The generator of Rekabdar et al. 2019. Not run at full scale.
# The decay is our choice, and the sizes are those of Paulus et al. 2018.
method: time-decay
dataset: abisee/cnn_dailymail
dataset_config: 3.0.0
output_dir: runs/time-decay-cnndm
long_input: truncate
decay: 0.9
vocab_size: 150000
output_size: 50000
embedding_size: 100
hidden_size: 200
decoder_size: 400
selective_read: false
max_source_length: 800
max_target_length: 100
per_device_train_batch_size: 50
learning_rate: 1e-3
num_beams: 5
no_repeat_ngram_size: 3
