# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/recurrent/text-attention-lcsts.yaml
#
# The generator of Xu et al. 2018, on characters. Not run at full scale. The sizes are our choice.
# For its word model, add --vocabulary words --vocab_size 150000.
method: text-attention
dataset: hugcyp/LCSTS
output_dir: runs/text-attention-lcsts
vocabulary: characters
embedding_size: 256
hidden_size: 256
per_device_train_batch_size: 64
num_train_epochs: 5
