// An operator in C++: the k smallest elements of each row, in order.
#include <om2_op.h>

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <vector>

namespace
{

void infer(Om2OpContext *context)
{
    const Om2OpTensor &x = *om2_op_input(context, 0);
    std::vector<int64_t> shape(x.shape, x.shape + x.rank);
    const int64_t k = om2_op_int(context, "k", 1);
    // A negative size is still open, and is checked when a run has made it known.
    if (shape.empty() || k < 1 || (shape.back() >= 0 && shape.back() < k))
        throw std::invalid_argument("k must be from 1 to the length of a row");
    shape.back() = k;
    om2_op_set_output(context, 0, x.type, x.rank, shape.data());
}

void execute(Om2OpContext *context)
{
    const Om2OpTensor &x = *om2_op_input(context, 0), &y = *om2_op_output(context, 0);
    const int64_t length = x.shape[x.rank - 1], k = y.shape[y.rank - 1];
    auto *row = static_cast<float *>(om2_op_workspace(context, length * sizeof(float)));
    // NaN sorts last.
    const auto is_less = [](float a, float b) { return a < b || (b != b && a == a); };
    for (int64_t i = 0; row && i < y.count / k; i++) {
        std::copy_n(static_cast<const float *>(x.data) + i * length, length, row);
        std::partial_sort(row, row + k, row + length, is_less);
        std::copy_n(row, k, static_cast<float *>(y.data) + i * k);
    }
}

// No exception may cross into C.
template <void (*body)(Om2OpContext *)> int guarded(Om2OpContext *context)
{
    try {
        body(context);
        return 0;
    } catch (const std::exception &error) {
        return om2_op_fail(context, error.what());
    }
}

Om2Operator smallest()
{
    Om2Operator op{};
    op.domain = "sample";
    op.type = "Smallest";
    op.backend = OM2_OP_HOST;
    op.inputs = "x";
    op.outputs = "y";
    op.attributes = "k:int";
    op.types = "f32";
    op.infer = guarded<infer>;
    op.execute = guarded<execute>;
    return op;
}

const Om2Operator operators[] = { smallest() };

} // namespace

OM2_OP_PLUGIN(operators)
