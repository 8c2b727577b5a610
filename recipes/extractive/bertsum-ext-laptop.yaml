# accelerate launch --config_file recipes/accelerate/cpu.yaml -m hfsum train recipes/extractive/bertsum-ext-laptop.yaml --train_file train.csv --validation_file validation.csv
method: bertsum-ext
model: sentence-transformers/all-MiniLM-L6-v2
output_dir: runs/bertsum-ext-minilm
