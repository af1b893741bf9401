#pragma once

#include "smf/options/forms.hpp"

namespace adata::smf {

/// One row of the table of options: a member of Options, seen as text.
struct Option {
  /// The member is a T, an optional one or a Defaulted one.
  template <class Member, class T>
  Option(const char* name, const char* in_config, Member& member, const Form<T>& form,
         const char* about, const char* also_in_config = "")
      : id(name),
        variable(in_config),
        alias(also_in_config),
        help(about),
        kind(form.kind),
        wanted(form.wanted) {
    std::optional<T>* given = parts_of<T>(member).first;
    const T* fallback = parts_of<T>(member).second;
    const auto value = [given, fallback] { return given && *given ? &**given : fallback; };
    set = [&member, form, given](const std::string& typed) {
      if (std::optional<T> parsed = form.read(typed)) {
        member = *std::move(parsed);
        return true;
      }
      if (given == nullptr || !is_none(typed)) return false;
      given->reset();
      return true;
    };
    text = [form, value] { return value() ? form.write(*value()) : ""; };
    holds = [form, value](const std::string& typed) {
      return value() ? form.read(typed) == *value() : is_none(typed);
    };
    is_given = [given] { return given && *given; };
  }

  std::string id;
  /// Its name in a config and in the history, which is smftools' where smftools has it.
  std::string variable;
  /// Another name for it in a config.
  std::string alias;
  std::string help;
  OptionInfo::Kind kind;
  std::string wanted;
  /// False if the text is no such value. Where "none" is no value, it unsets what can be unset.
  std::function<bool(const std::string&)> set;
  /// Empty for none.
  std::function<std::string()> text;
  /// Whether the text means the present value.
  std::function<bool(const std::string&)> holds;
  /// False for a plain T, which cannot tell.
  std::function<bool()> is_given;

 private:
  /// The given value and the one that counts without it. Either may be null.
  template <class T>
  using Parts = std::pair<std::optional<T>*, const T*>;

  template <class T>
  static Parts<T> parts_of(T& plain) {
    return {nullptr, &plain};
  }
  template <class T>
  static Parts<T> parts_of(std::optional<T>& optional) {
    return {&optional, nullptr};
  }
  template <class T>
  static Parts<T> parts_of(Defaulted<T>& both) {
    return {&both.given, &both.fallback};
  }
};

/// The options of `stages`, in the order in which they are recorded. They refer to `options`.
std::vector<Option> options_of(Stages stages, Options& options);

}  // namespace adata::smf
