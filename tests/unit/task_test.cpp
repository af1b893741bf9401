// The contracts of Summary, Task and Runtime, and of the text source that all readers share.
#include "adata/task.hpp"

#include <fstream>

#include "io/text_source.hpp"
#include "runtime/progress.hpp"
#include "store/chunks/field_splitter.hpp"
#include "support.hpp"

namespace adata::test {

using testing::ElementsAre;
using testing::Field;

TEST(SpellOptions, ReplacesOptionsButNotTheUsersBrackets) {
  const auto spelled = [](std::string_view message) {
    return spell_options(message, [](std::string_view id, std::string_view value) {
      return "<" + std::string(id) + ":" + std::string(value) + ">";
    });
  };
  EXPECT_EQ(spelled("[[force]] or ([[layer=a=b]])"), "<force:> or (<layer:a=b>)");
  for (const char* text : {"x[[layer]]", "a [[Layer]] [[]] [[1]]", "]] [[open"})
    EXPECT_EQ(spelled(text), text);
  EXPECT_STREQ(UsageError("no", "Pass [[layer=raw]]").what(), "no. Pass `layer=raw`.");
}

TEST(Summary, KeepsEachNoteOnceInOrderAndTheLastOfEachFact) {
  Summary summary;
  for (const char* element : {"b", "a", "b"}) summary.warn(Code::Names, element, "odd");
  summary.info(Code::Names, "c", "fine");
  summary.state("cells", "some");
  summary.count("cells", 2000);
  EXPECT_THAT(summary.notes(), ElementsAre(Field(&Note::element, "c"), Field(&Note::element, "a"),
                                           Field(&Note::element, "b")));
  EXPECT_THAT(summary.facts(), ElementsAre(Field(&Fact::value, "2,000")));
}

TEST(Summary, HearsEarlierAndLaterNotesOfWhatItFollows) {
  Summary whole;
  Summary part = whole.apart("a.loom");
  part.warn(Code::Names, "obs", "earlier");
  EXPECT_TRUE(whole.notes().empty());
  whole.follow(part);
  part.warn(Code::Names, "obs", "later");
  whole.warn(Code::Names, "var", "own");
  EXPECT_THAT(whole.notes(), ElementsAre(Field(&Note::file, "a.loom"), Field(&Note::file, "a.loom"),
                                         Field(&Note::file, "")));
  EXPECT_EQ(part.notes().size(), 2U);
}

TEST(Summary, CollectsErrorsOnlyWhenAskedAndNeverAUsageError) {
  Summary summary;
  const auto fail = [] { throw damaged("is cut short"); };
  summary.violation(Code::Encoding, "obs", "unheard");
  EXPECT_THROW(summary.attempt({"a", "X"}, fail), Error);
  summary.collect_errors();
  EXPECT_FALSE(summary.attempt({"a", "X"}, fail));
  EXPECT_THROW(summary.attempt({}, [] { throw UsageError("wrong"); }), UsageError);
  EXPECT_THAT(summary.notes(), ElementsAre(Field(&Note::code, Code::Damaged)));
}

TEST(Task, LeavesItsControlsAloneOnceDestroyed) {
  const std::atomic<int> stop = 1;
  int reports = 0;
  std::optional<Task> task(std::in_place, Resources{},
                           Controls{&stop, [&](const std::string&, double) { ++reports; }});
  const std::shared_ptr<Task> kept = task->kept();
  task->apart().reset();
  kept->progress().expect(1);
  kept->progress().step_reached(0.5);
  EXPECT_TRUE(kept->cancelled());
  task.reset();
  kept->progress().expect(1);
  kept->progress().step_reached(1);
  EXPECT_FALSE(kept->cancelled());
  EXPECT_EQ(reports, 1);
}

TEST(Task, AnInterruptedReadOfRecordsCanBeRepeated) {
  std::atomic<int> stop = 1;
  Task task(Resources{}, {.stop = &stop});
  const auto fields = split_fields(contiguous_items(extent_of_text("a1b2"), {2}, 2, task),
                                   {{"letter", 0}, {"digit", 1}}, task);
  Bytes digits(2);
  EXPECT_THROW(fields[1]->read(whole({2}), digits), Cancelled);
  stop = 0;
  fields[1]->read(whole({2}), digits);
  EXPECT_EQ(as_text(digits), "12");
}

TEST(Runtime, HasScratchSpaceAfterRefusingTooMuch) {
  Runtime runtime;
  EXPECT_THROW(runtime.scratch().allocate(std::uint64_t{1} << 63), Error);
  EXPECT_EQ(as_text(runtime.scratch().keep(text_bytes("kept")).read_all()), "kept");
}

TEST(TextSource, JoinsPastedWindowsLinesWhereverAPieceEnds) {
  const TemporaryFolder folder;
  std::ofstream(folder / "genes.tsv") << "a\r\tA\r\nb\r\tB\r\nc\r\tC\r\n";
  TextSource source(open_regular_file(folder / "genes.tsv"));
  EXPECT_EQ(source.lines(14), "a\tA\nb\tB\n");
  EXPECT_EQ(source.lines(14), "c\tC\n");
}

}  // namespace adata::test
