# A layer of ResNet-18, in int8. Each cluster copies the image's patches into
# a matrix in its scratchpad, and its PEs multiply the weights by that on their matrix units.
#
# Try:  --set mapping.matrix=false
#       --set problem.output_type=int8 --set problem.scale=0.001
machine: coolidge
kernel: conv2d
problem: {channels: 128, height: 28, width: 28, filters: 256, rows: 3, stride: 2, padding: 1, type: int8}
