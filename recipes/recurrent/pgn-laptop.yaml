# accelerate launch --config_file recipes/accelerate/cpu.yaml -m hfsum train recipes/recurrent/pgn-laptop.yaml --train_file train.csv
#
# A first pointer-generator on your own data: under two minutes for 13,000 headlines on a CPU.
method: pgn
output_dir: runs/pgn-laptop
hidden_size: 128
num_train_epochs: 2
