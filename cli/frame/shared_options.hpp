#pragma once

#include "cli/frame/command.hpp"
#include "cli/frame/summary.hpp"

// Groups of options that mean the same in every command that has them.
namespace adata::cli {

void add_input(Command& command, const std::string& name, Input& input);
void add_reading_options(Command& command, ReadOptions& read);
void add_registry_option(Command& command, Path& registry);
void add_layout_option(Command& command, std::optional<Layout>& layout, const std::string& help);
void add_axis_option(Command& command, Axis& axis, const std::string& help);
/// -o, and the writing options.
void add_output_options(Command& command, Output& output);
void add_writing_options(Command& command, Output& output);
void add_resource_options(Command& command, Resources& resources);
void add_summary_options(Command& command, SummaryStyle& style);

}  // namespace adata::cli
