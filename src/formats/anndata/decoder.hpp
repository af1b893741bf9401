#pragma once

#include "adata/dataset.hpp"
#include "adata/options.hpp"
#include "adata/task.hpp"
#include "store/node.hpp"

namespace adata::anndata {

/// Turns stored nodes into Elements, by their encoding or, in files from before 0.8, by their form.
class ElementDecoder {
 public:
  ElementDecoder(const ReadOptions& options, Task& task)
      : metadata_only_(options.detail != Detail::Everything),
        overview_only_(options.detail == Detail::Overview),
        summary_(task.summary()) {}

  /// A node of unknown encoding becomes Opaque.
  Element decode(const Node& node) const;

  /// The member `name`; nothing if it is Unsupported and so left out by name, or its error was
  /// collected.
  std::optional<Element> decode_member(const Node& group, const std::string& name) const;

  /// Notes the attributes of a known element that are no part of its encoding, nor `expected`.
  void note_other_attributes(const Node& node, const std::vector<std::string>& expected = {}) const;

  /// `encoding_of`, with another letter case noted as a violation.
  std::string checked_encoding_of(const Node& node) const;

 private:
  Element decode_unmarked(const Node& node) const;
  Element decode_array(const Node& node) const;
  Element decode_sparse_group(const Node& node) const;
  Element decode_mapping(const Node& node) const;
  Element decode_table(const Node& node) const;
  Element decode_categorical(const Node& node) const;
  Element decode_nullable(const Node& node) const;
  Element decode_null(const Node& node) const;

  std::optional<Element> decode_column(const Node& table, const std::string& name) const;
  void keep_unlisted(const Node& member, const std::string& name, Table& table) const;
  void note_all_but(const Node& group, std::initializer_list<std::string_view> parts) const;
  Element decode_values(const Node& node) const;
  Element with_r_types(const Node& node, const ArrayPtr& column) const;
  ArrayPtr decode_plain(const Node& node) const;
  Opaque decode_opaque(const Node& node) const;

  bool metadata_only_;
  bool overview_only_;
  Summary& summary_;
};

/// A node's encoding-type in lower case, or nothing.
std::string encoding_of(const Node& node);

/// What a group with AnnData's slots is marked as, and what else its format keeps there.
struct Container {
  /// In lower case.
  std::string encoding = "anndata";
  std::vector<std::string> other_members;
  std::vector<std::string> other_attributes;
};

/// Describes the AnnData in a group, of any layout from 0.6 on, and checks that its shapes agree.
Dataset decode_dataset(const Node& root, const ReadOptions& options, Task& task,
                       const Container& container = {});

// The codes of a categorical, as anndata and R's writers store them.

/// Checks the codes against the categories as they are read. R's NA and NaN are missing, as -1 is.
Categorical make_categorical(const ArrayPtr& codes, ArrayPtr categories, bool ordered,
                             const Origin& origin);

/// Codes that count from 1, as R's own do, shifted to count from 0.
ArrayPtr from_r_codes(const ArrayPtr& codes);

/// SeuratDisk stores a factor's labels where anndata 0.7 did, but without the link to them. Null
/// unless the column `name` has labels there, and all of its values are codes of those.
NodePtr unlinked_labels(const Node& table, const std::string& name, const ArrayPtr& codes);

}  // namespace adata::anndata
