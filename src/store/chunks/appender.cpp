#include "store/chunks/appender.hpp"

#include <algorithm>

#include "adata/views.hpp"

namespace adata {

Appender::Appender(StoreWriter& store, std::vector<Target> targets)
    : store_(store),
      targets_(std::move(targets)),
      chunk_length_(static_cast<Index>(store.backend().chunk_bytes() / sizeof(std::int32_t))),
      queue_(store.task()) {}

void Appender::append(const std::shared_ptr<const void>& owner, const std::vector<ByteView>& values,
                      Index count) {
  for (Index done = 0; done < count;) {
    const Index taken = std::min(count - done, chunk_length_ - staged_length_);
    Piece piece{owner};
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const std::size_t width = size_of(targets_[i].dtype);
      piece.values.push_back(values[i].subspan(done * width, taken * width));
    }
    staged_.push_back(std::move(piece));
    done += taken;
    staged_length_ += taken;
    if (staged_length_ == chunk_length_) submit_staged();
  }
}

void Appender::finish() {
  // Arrays shorter than a chunk have not been created yet, and get a chunk that fits them.
  if (sinks_.empty()) {
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      store_.add_array(targets_[i].path, in_memory(joined(staged_, i, targets_[i])),
                       targets_[i].attributes, {.unlimited_axis = 0});
    }
    return;
  }
  if (staged_length_ > 0) submit_staged();
  queue_.drain();
  for (const auto& sink : sinks_) sink->close({submitted_});
}

Values Appender::joined(const std::vector<Piece>& pieces, std::size_t i, const Target& target) {
  std::size_t size = 0;
  for (const Piece& piece : pieces) size += piece.values[i].size();
  Values values(target.dtype, static_cast<Index>(size / size_of(target.dtype)));
  std::byte* out = values.bytes().data();
  for (const Piece& piece : pieces)
    copy_bytes(piece.values[i], std::exchange(out, out + piece.values[i].size()));
  return cast(std::move(values), target.stored_as.value_or(target.dtype));
}

void Appender::create_arrays() {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const Values first = joined(staged_, i, targets_[i]);
    const ArraySpec spec{
        .shape = {0},
        .chunk = {chunk_length_},
        .fields = {{"", in_memory(Values(first.dtype(), 0))}},
        .codecs = best_for(first.bytes(), store_.backend().codec_choices(size_of(first.dtype()))),
        .unlimited_axis = 0};
    sinks_.push_back(store_.backend().add_array(targets_[i].path, spec, targets_[i].attributes));
  }
}

void Appender::submit_staged() {
  if (sinks_.empty()) create_arrays();
  const Box block{{submitted_}, {std::exchange(staged_length_, 0)}};
  submitted_ += block.count[0];
  queue_.submit([this, block, pieces = std::exchange(staged_, {})] {
    std::vector<OrderedQueue::Finish> writes(targets_.size());
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      std::vector<Values> fields;
      fields.push_back(joined(pieces, i, targets_[i]));
      writes[i] = sinks_[i]->encode(block, std::move(fields));
    }
    return in_turn(std::move(writes));
  });
}

}  // namespace adata
