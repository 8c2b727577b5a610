# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/recurrent/abs-gigaword.yaml
#
# Headlines with attention, after Nallapati et al. 2016. Not run at full scale.
# The data set is a Parquet copy of the pairs of Rush et al. 2015.
method: abs
dataset: SalmanFaroz/gigaword
output_dir: runs/abs-gigaword
vocabulary: words
vocab_size: 120000
output_size: 69000
embedding_size: 200
hidden_size: 400
per_device_train_batch_size: 50
num_train_epochs: 10
num_beams: 5
max_new_tokens: 30
