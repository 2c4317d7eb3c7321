// y = x * scale + shift. The cores take the tiles in turn; only the last tile can be short.
#include "kernel_operator.h"

using namespace AscendC;

// The build compiles this once for each data type, which it names DTYPE_X.
extern "C" __global__ __aicore__ void scale_shift(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<DTYPE_X> source, result;
    source.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X *>(x), plan.elements);
    result.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X *>(y), plan.elements);

    // Two buffers each way, so that copying overlaps with computing.
    TPipe pipe;
    TQue<QuePosition::VECIN, 2> arriving;
    TQue<QuePosition::VECOUT, 2> leaving;
    pipe.InitBuffer(arriving, 2, plan.tileElements * sizeof(DTYPE_X));
    pipe.InitBuffer(leaving, 2, plan.tileElements * sizeof(DTYPE_X));

    const uint64_t stride = GetBlockNum() * plan.tileElements;
    for (uint64_t first = GetBlockIdx() * plan.tileElements; first < plan.elements; first += stride) {
        const uint64_t left = plan.elements - first;
        const int32_t count = left < plan.tileElements ? left : plan.tileElements;
        // DataCopyPad counts bytes, where DataCopy would round a short tile to 32 of them.
        const DataCopyExtParams tile{1, static_cast<uint32_t>(count * sizeof(DTYPE_X)), 0, 0, 0};
        const DataCopyPadExtParams<DTYPE_X> noPadding{false, 0, 0, 0};

        LocalTensor<DTYPE_X> in = arriving.AllocTensor<DTYPE_X>();
        DataCopyPad(in, source[first], tile, noPadding);
        arriving.EnQue(in);

        in = arriving.DeQue<DTYPE_X>();
        LocalTensor<DTYPE_X> out = leaving.AllocTensor<DTYPE_X>();
        Muls(out, in, static_cast<DTYPE_X>(plan.scale), count);
        PipeBarrier<PIPE_V>();
        Adds(out, out, static_cast<DTYPE_X>(plan.shift), count);
        leaving.EnQue(out);
        arriving.FreeTensor(in);

        out = leaving.DeQue<DTYPE_X>();
        DataCopyPad(result[first], out, tile);
        leaving.FreeTensor(out);
    }
}
