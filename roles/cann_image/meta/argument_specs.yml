---
argument_specs:
  main:
    short_description: Build a container image with CANN in it
    description:
      - Provisions a throw-away podman container on the controller, with the variables of the other roles, and commits it.
      - The image's C(ENV) holds the environment. Run the role on C(localhost).
      - It needs podman and the C(containers.podman) collection.
    author: The npuops.cann maintainers (@npuops)
    options:
      cann_image_base:
        type: str
        description: The image to start from, such as V(openeuler/openeuler:22.03). It must be set.
      cann_image_name:
        type: str
        description: The new image's name and tag. The default is C(cann:<release>).
      cann_image_ma_user:
        type: bool
        default: false
        description: Adds C(ma-user) as 1000:100, as ModelArts needs, and makes it the image's user.
      cann_image_run_args:
        type: raw
        description:
          - More options for C(podman run), as a list or as one line, such as V(--network=host) or a C(--volume).
          - Variables that they set do not stay in the image.
