# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/xu-lcsts-characters.yaml
#
# The adversarial model of Xu et al. 2018, on characters. Not run at full scale.
# The sizes are our choice.
method: text-attention
objective: adversarial
dataset: hugcyp/LCSTS
output_dir: runs/xu-lcsts-characters
vocabulary: characters
embedding_size: 256
hidden_size: 256
per_device_train_batch_size: 64
negatives: [mmi, mismatched]
rollouts: 8
likelihood_weight: 0.5
