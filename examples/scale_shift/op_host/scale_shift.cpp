// y = x * scale + shift: the definition, and how the work is divided among the cores.
#include <algorithm>

#include "register/op_def_registry.h"
#include "scale_shift_tiling.h"

namespace {
// Four buffers of this many floats take 32 KiB of a core's local memory.
constexpr uint32_t kTileElements = 2048;
constexpr uint64_t kMostCores = 8;

ge::graphStatus DivideWork(gert::TilingContext *context)
{
    const uint64_t elements = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const uint64_t tiles = (elements + kTileElements - 1) / kTileElements;
    context->SetBlockDim(std::max<uint64_t>(1, std::min(tiles, kMostCores)));
    context->GetWorkspaceSizes(1)[0] = 0;

    optiling::ScaleShiftTiling tiling;
    tiling.set_elements(elements);
    tiling.set_tileElements(kTileElements);
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.set_shift(*context->GetAttrs()->GetFloat(1));
    gert::TilingData *raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus SameShape(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus SameType(gert::InferDataTypeContext *context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}

void DescribeTensor(ops::OpParamDef &tensor)
{
    tensor.ParamType(ops::REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
    tensor.Format({ge::FORMAT_ND, ge::FORMAT_ND}).UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND});
}
}  // namespace

namespace ops {
class ScaleShift : public OpDef {
public:
    explicit ScaleShift(const char *name) : OpDef(name)
    {
        DescribeTensor(Input("x"));
        DescribeTensor(Output("y"));
        Attr("scale").Float();
        Attr("shift").Float();
        SetInferShape(SameShape).SetInferDataType(SameType);
        AICore().SetTiling(DivideWork);
        // The kernel's DataCopyPad needs an A2 or an A3.
        AICore().AddConfig("ascend910b");
        AICore().AddConfig("ascend910_93");
    }
};

OP_ADD(ScaleShift);
}  // namespace ops
