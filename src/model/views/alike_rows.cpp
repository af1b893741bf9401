#include "model/views/alike_rows.hpp"

namespace adata {
namespace {

class AlikeRows : public Array {
 public:
  explicit AlikeRows(ArrayPtr matrix)
      : Array(matrix->dtype(), matrix->shape(), matrix->grain()), matrix_(std::move(matrix)) {}

  Values background() const override { return matrix_->background(); }
  bool is_background(const Box& box) const override { return matrix_->is_background(box); }

 private:
  Values values_in(const Box& box) const override { return matrix_->read(box); }

  ArrayPtr matrix_;
};

}  // namespace

ArrayPtr with_alike_rows(ArrayPtr matrix) { return std::make_shared<AlikeRows>(std::move(matrix)); }

bool has_alike_rows(const Array& array) {
  return dynamic_cast<const AlikeRows*>(&array) != nullptr;
}

}  // namespace adata
