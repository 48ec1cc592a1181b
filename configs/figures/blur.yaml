# An HD frame, on scratchpads too small for the whole temporary.
machine: {base: coolidge, scratchpad: {bytes: 1 MiB}}
kernel: blur
problem: {width: 1920, height: 1080}
mapping: {schedule: chunked}
sweep:
  mapping.buffers: [2, 1]
  mapping.chunk: [1, 2, 4, 8, 16, 24]
