#pragma once

#include "smf/options/forms.hpp"

namespace adata::smf {

/// A member of Options, seen as text. The member is a T, an optional one or a Defaulted one.
struct Field {
  template <class Member, class T>
  Field(Member& member, const Form<T>& form) : kind(form.kind), wanted(form.wanted) {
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

}  // namespace adata::smf
