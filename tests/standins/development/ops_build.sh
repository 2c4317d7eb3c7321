#!/bin/bash
# The options and messages of ops-nn's build.sh: --pkg --soc= --ops=, and --run_example.
set -e
vendor=custom soc=ascend910b experimental=no words=()
for word; do
    case $word in
    --pkg | --run_example) mode=$word ;;
    --ops=*) ops=${word#*=} ;;
    --soc=*) soc=${word#*=} ;;
    --vendor_name=*) vendor=${word#*=} ;;
    --experimental) experimental=yes ;;
    --build-type=Release | --build-type=Debug | --cann_3rd_lib_path=* | -j[0-9]*) ;;
    -*) echo "[ERROR] Invalid long option: $word" && exit 1 ;;
    *) words+=("$word") ;;
    esac
done
echo "ops-tree ${mode#--} $*" >>/var/tmp/standin-calls
folder_of() {
    if [ $experimental = yes ]; then find experimental -type d -name "$1"; else find . -type d -name "$1" -not -path '*/experimental/*'; fi
}

if [ "$mode" = --pkg ]; then
    mkdir -p build_out
    # shellcheck disable=SC2046
    python3 "$ASCEND_HOME_PATH/tools/standin/pack.py" "build_out/cann-ops-nn-$vendor-linux.$(uname -m).run" D \
        "${vendor}_nn" "$soc" $(for op in ${ops//,/ }; do folder_of "$op"; done)
    exit
fi

library=$ASCEND_HOME_PATH/opp/vendors/${vendor}_nn/op_api/lib
[ -z "$ASCEND_CUSTOM_OPP_PATH" ] || library=${ASCEND_CUSTOM_OPP_PATH%%:*}/op_api/lib
examples=("$(folder_of "${words[0]}")"/examples/test_aclnn_*.cpp)
if [ ! -f "${examples[0]}" ]; then
    echo "ERROR: ${words[0]} doesn't have eager examples."
    exit 0
fi
mkdir -p build
status=0
for file in "${examples[@]}"; do
    name=$(basename "$file" .cpp)
    if g++ "$file" -L "$library" -lcust_opapi -Wl,-rpath="$library" -o "build/$name" && "build/$name"; then
        echo "Run $name success."
    else
        echo "Run $name failed. "
        status=1
    fi
done
exit $status
