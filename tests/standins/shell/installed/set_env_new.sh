# Prints a list without the entries of any release in this prefix.
cann_others() {
    printf '%s\n' "$2" | tr : '\n' | grep -v "^$1/cann[/_-]" | paste -sd: -
}

cann_has_driver() {
    local folder
    for folder in $(echo "$LD_LIBRARY_PATH" | tr : '\n' | grep driver) \
        $(sed -n 's|^Driver_Install_Path_Param=\(.*\)|\1/driver/lib64|p' /etc/ascend_install.info 2>/dev/null); do
        [ -z "$(find "$folder" -name libascend_hal.so 2>/dev/null)" ] || return 0
    done
    ldconfig -p 2>/dev/null | grep -q libascend_hal.so
}

cann_set_env() {
    local top tbe libraries stubs="" driver=/usr/local/Ascend/driver/lib64
    top=@LOCATE@
    tbe=$top/opp/built-in/op_impl/ai_core/tbe

    PATH=$(cann_others "${top%/*}" "$PATH")
    LD_LIBRARY_PATH=$(cann_others "${top%/*}" "$LD_LIBRARY_PATH")
    PYTHONPATH=$(cann_others "${top%/*}" "$PYTHONPATH")
    case :$PATH: in *:/sbin:*) ;; *) PATH=$PATH:/sbin ;; esac
    cann_has_driver || stubs=:$top/devlib

    PATH=$top/tools/ascend_system_advisor/asys:$top/tools/show_kernel_debug_data:$top/tools/msobjdump:$PATH
    PATH=$top/bin:$top/tools/ccec_compiler/bin:$top/tools/profiler/bin:$PATH
    libraries=$top/lib64:$top/lib64/plugin/opskernel:$top/lib64/plugin/nnengine:$tbe/op_tiling/lib/linux/$(uname -m)
    libraries=$libraries@AML@:$driver:$driver/common:$driver/driver
    export PATH LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}$stubs"
    export PYTHONPATH="$top/python/site-packages:$tbe:$PYTHONPATH"
    CMAKE_PREFIX_PATH=$top/lib64/cmake${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    export CMAKE_PREFIX_PATH="$top/toolkit/tools/tikicpulib/lib/cmake:$CMAKE_PREFIX_PATH"
    export ASCEND_TOOLKIT_HOME="$top" ASCEND_HOME_PATH="$top" ASCEND_AICPU_PATH="$top"
    export ASCEND_OPP_PATH="$top/opp" TOOLCHAIN_HOME="$top/toolkit"
}

cann_set_env
