#!/bin/bash
# Needs bash or zsh, and aborts under set -u, like the real one.
atb_script=${BASH_SOURCE[0]}
[[ -z $ZSH_VERSION ]] || atb_script=$0

case " $* " in
*" --cxx_abi=0 "*) cxx_abi=0 ;;
*" --cxx_abi=1 "*) cxx_abi=1 ;;
*)
    cxx_abi=1
    if python3 -c 'import torch' 2>/dev/null; then
        cxx_abi=$(python3 -c 'import torch; print(int(torch.compiled_with_cxx11_abi()))')
    fi
    ;;
esac

ATB_HOME_PATH=$(cd "$(dirname "$atb_script")" && pwd)@BELOW@/cxx_abi_$cxx_abi
LD_LIBRARY_PATH=$ATB_HOME_PATH/lib:$ATB_HOME_PATH/examples:$ATB_HOME_PATH/tests/atbopstest:$LD_LIBRARY_PATH
export ATB_HOME_PATH LD_LIBRARY_PATH PATH="$ATB_HOME_PATH/bin:$PATH"

export ATB_STREAM_SYNC_EVERY_KERNEL_ENABLE=0 ATB_OPSRUNNER_KERNEL_CACHE_LOCAL_COUNT=1
export ATB_WORKSPACE_MEM_ALLOC_ALG_TYPE=1 ATB_MATMUL_SHUFFLE_K_ENABLE=1 ATB_SHARE_MEMORY_NAME_SUFFIX=""
export ASDOPS_HOME_PATH="$ATB_HOME_PATH" ASDOPS_LOG_LEVEL=ERROR ASDOPS_LOG_TO_FILE=1
export ASDOPS_LOG_PATH=~
export LCCL_DETERMINISTIC=0 LCCL_PARALLEL=0
