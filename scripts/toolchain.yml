# The current toolchain, which the scripts prefer to the system's where conda is at hand.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - glslang=16.6.0
  - libvulkan-headers=1.4.341.0
  - libvulkan-loader=1.4.341.0
  - mesa-lavapipe=26.2.3
  - spirv-headers=1.4.350.0
  - spirv-tools=2026.2
  - vulkan-validation-layers=1.4.341.0
