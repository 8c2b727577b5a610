# accelerate launch --config_file recipes/accelerate/cpu.yaml -m hfsum train recipes/seq2seq/t5-small.yaml --train_file train.csv
#
# A first model on your own data, on a laptop.
model: google-t5/t5-small
output_dir: runs/t5-small
num_train_epochs: 1
