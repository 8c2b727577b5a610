# accelerate launch --config_file recipes/accelerate/cpu.yaml -m hfsum train recipes/recurrent/pgn-laptop.yaml --train_file train.csv
#
# A first pointer-generator on your own data: about a minute for 13,000 headlines on 2 cores.
method: pgn
output_dir: runs/pgn-laptop
hidden_size: 128
num_train_epochs: 2
