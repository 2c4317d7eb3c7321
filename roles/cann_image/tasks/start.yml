---
- name: Start a container
  npuops.cann.cann_image_container:
    state: started
    base: "{{ __cann_image_base | default(omit) }}"
  register: __cann_image_container

- name: Reach it through podman
  ansible.builtin.add_host:
    name: "{{ __cann_image_container.name }}"
    ansible_host: "{{ __cann_image_container.name }}"
    ansible_connection: containers.podman.podman
    ansible_user: root
    ansible_become: false
    ansible_pipelining: true
    ansible_python_interpreter: "{{ __cann_image_container.python }}"

- name: Refuse to provision anything but the container
  ansible.builtin.assert:
    that: hostvars[__cann_image_container.name].ansible_connection == 'containers.podman.podman'
    fail_msg: ansible_connection is given with -e, which would send the run past the container. Leave it out.
    quiet: true
