# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/recurrent/lstm-lcsts.yaml
#
# The baseline without attention of Xu et al. 2018. Not run at full scale. The sizes are our choice.
method: lstm
dataset: hugcyp/LCSTS
output_dir: runs/lstm-lcsts
vocabulary: characters
embedding_size: 256
hidden_size: 256
per_device_train_batch_size: 64
num_train_epochs: 5
