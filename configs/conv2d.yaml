# A 5 x 5 filter over an image. With its weights in registers, each PE streams through its share of
# a strip of rows, while DMA brings the next strip and its halo.
#
# Try:  --set problem.rows=3 --set problem.padding=1     (DDR then sets the pace)
#       --set inputs.x=photo.pgm --set inputs.w=weights.csv --set outputs.y=y.npy
machine: coolidge
kernel: conv2d
problem: {height: 480, width: 640, rows: 5, padding: 2}
