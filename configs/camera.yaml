# A camera's front end on 8-bit pixels: a Gaussian blur, Sobel's two filters, the gradient's
# magnitude and a threshold, as one fused loop. The run is verified only if it marks exactly the
# outlines of two boxes in a noisy picture.
#
# Try:  --set fuse=none
#       --set stages.smooth.inputs.x=photo.png --set stages.edges.outputs.y=edges.png
machine: coolidge
deadline: 50 us
stages:
  - name: smooth
    kernel: conv2d
    problem: {type: uint8, output_type: uint8, padding: 1, scale: 0.0625}
    inputs:
      x:
        signal: boxes
        height: 480
        width: 640
        background: 20
        noise: 3
        boxes:
          - {top: 60, left: 100, height: 120, width: 200, level: 120}
          - {top: 300, left: 400, height: 90, width: 50, level: 120}
      w: {signal: table, values: [[1, 2, 1], [2, 4, 2], [1, 2, 1]]}

  - name: across
    kernel: conv2d
    problem: &sobel {type: uint8, output_type: int16, padding: 1}
    inputs: {x: {from: smooth}, w: {signal: table, values: [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]}}
  - name: down
    kernel: conv2d
    problem: *sobel
    inputs: {x: {from: smooth}, w: {signal: table, values: [[-1, -2, -1], [0, 0, 0], [1, 2, 1]]}}

  - {name: size_across, kernel: magnitude, problem: {type: int16}, inputs: {x: {from: across}}}
  - {name: size_down, kernel: magnitude, problem: {type: int16}, inputs: {x: {from: down}}}
  - name: gradient
    kernel: add
    problem: {type: int16}
    inputs: {a: {from: size_across}, b: {from: size_down}}

  - name: edges
    kernel: threshold
    problem: {type: int16, output_type: uint8, level: 240, high: 255}
    inputs: {x: {from: gradient}}
    outputs:
      y:
        # An outline is a pixel wide on each side of the box's border, but for its outer corners.
        expect:
          signal: boxes
          height: 480
          width: 640
          boxes:
            - {top: 59, left: 100, height: 122, width: 200}
            - {top: 60, left: 99, height: 120, width: 202}
            - {top: 61, left: 101, height: 118, width: 198, level: 0}
            - {top: 299, left: 400, height: 92, width: 50}
            - {top: 300, left: 399, height: 90, width: 52}
            - {top: 301, left: 401, height: 88, width: 48, level: 0}
