#include <fstream>

#include "adata/combine.hpp"
#include "adata/inspect.hpp"
#include "adata/reshape.hpp"
#include "adata/validate.hpp"
#include "adata/views.hpp"
#include "model/columns.hpp"
#include "support.hpp"

namespace adata::test {
namespace {

Dataset two_cells() {
  const ArrayPtr counts =
      in_memory(Values::of(DType::Int32, std::vector<std::int32_t>{1, 2}), {2, 1});
  Dataset dataset{.x = counts,
                  .obs = {.index = text_list({"AAACCCAAGAAACACT", "TTTGTTGTCTTTGGCT"})},
                  .var = {.index = text_list({"CD3E"})}};
  dataset.layers.set("spliced", counts);
  return dataset;
}

Code code_thrown_by(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.code();
  }
  throw std::logic_error("nothing was thrown");
}

}  // namespace

TEST(Api, RefusesBrokenPreconditions) {
  Task task;
  const Dataset cells = two_cells();
  EXPECT_THROW(concatenated({}, {}, task), std::invalid_argument);
  EXPECT_THROW(attached(cells, {}, {}, task), std::invalid_argument);
  EXPECT_THROW(attached(cells, {AttachSource()}, {}, task), std::invalid_argument);
  EXPECT_THROW(diff(cells, Dataset(), {}, task), std::invalid_argument);
  EXPECT_THROW(save({}, {"a.h5ad"}, {}, task), std::invalid_argument);
  EXPECT_THROW(save({cells.x, cells.var, cells.var}, {"a.h5ad"}, {}, task), std::invalid_argument);
  EXPECT_THROW(split({}, task), std::invalid_argument);
  EXPECT_THROW(selected(cells, Axis::Rows, Selection::of_flags({1, 1, 1}), task),
               std::invalid_argument);
  EXPECT_THROW(diff(cells, cells, {.absolute = -1}, task), std::invalid_argument);
  EXPECT_THROW(save(cells, {.path = "a.h5ad", .in_place = true}, {}, task), std::invalid_argument);
}

TEST(Api, NumbersInputsThatHaveNoKeys) {
  Task task;
  const Dataset both = concatenated({{two_cells()}, {two_cells()}}, {.label = "batch"}, task);
  EXPECT_THAT(read_texts(*both.obs.columns.find("batch")),
              testing::ElementsAre("0", "0", "1", "1"));
}

TEST(Api, RunsACommandWhateverItsTaskDidBefore) {
  Task task;
  const TemporaryFolder folder;
  const Path first = folder / "a.h5ad";
  const Path second = folder / "b.h5ad";
  save(two_cells(), {first}, {}, task);
  convert({{first}, {second}}, task);
  std::filesystem::remove(first);
  task.summary().left_out(Code::NoPlace, "raw", "by an earlier call");
  const SubsetRequest request{
      {second}, {.in_place = true}, {.obs = {.query = "obs_names == AAACCCAAGAAACACT"}}};
  EXPECT_EQ(subset(request, task).written, (Shape{1, 1}));
}

TEST(Api, RefusesOptionsThatTheFormatHasNoUseFor) {
  Task task;
  const TemporaryFolder folder;
  const Path file = folder / "a.h5ad";
  EXPECT_THROW(save(two_cells(), {file, "", {.zarr = {2}}}, {}, task), UsageError);
  save(two_cells(), {file}, {}, task);
  EXPECT_THROW(open({file, "", {.tenx = {"GRCh38"}}}, task), UsageError);
}

TEST(Api, NoticesAChangeToAFileThatAnotherTaskOpened) {
  Task first;
  const TemporaryFolder folder;
  const Path file = folder / "a.h5ad";
  save(two_cells(), {file}, {}, first);
  const Dataset opened = open({file}, first);
  Dataset bare = two_cells();
  bare.layers = {};
  const std::vector<Dataset> results{subset(opened, {.var = {.query = "var_names == CD3E"}}, first),
                                     concatenated({{two_cells()}, {opened}}, {}, first),
                                     attached(bare, {{opened, file}}, {}, first)};
  Task before;
  EXPECT_TRUE(diff(opened, two_cells(), {}, before).is_same());

  std::ofstream(file, std::ios::app) << "more";
  for (const Dataset& result : results) {
    Task saving;
    EXPECT_EQ(code_thrown_by([&] { save(result, {folder / "b.h5ad"}, {}, saving); }),
              Code::Changed);
    Task comparing;
    EXPECT_EQ(code_thrown_by([&] { diff(result, result, {}, comparing); }), Code::Changed);
  }
}

TEST(Validate, LeavesItsTaskThrowingErrors) {
  Task task;
  const TemporaryFolder folder;
  std::ofstream(folder / "in.h5ad") << "no data";
  EXPECT_EQ(validate({.input = {folder / "in.h5ad"}}, task).errors.size(), 1U);
  EXPECT_TRUE(task.summary().notes().empty());
  EXPECT_THROW(task.summary().attempt({}, [] { throw Error(Code::BadValue, "wrong"); }), Error);
}

}  // namespace adata::test
