// Footprints the reads of at least 500 bases in a BAM file with 6mA calls.
#include <adata/smf.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw adata::UsageError("needs a BAM file, a FASTA and a folder for the results");
  adata::smf::PipelineRequest request{.inputs = {argv[1]}};
  request.options.modality = adata::smf::Modality::Direct;
  request.options.raw.fasta = argv[2];
  request.options.preprocess.filters.read_length = adata::smf::Bounds{.low = 500};
  request.options.run.output = argv[3];
  adata::smf::run_pipeline(request, adata::Task(), [](const adata::smf::Milestone& milestone) {
    std::cout << milestone.output.string() << '\n';
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
