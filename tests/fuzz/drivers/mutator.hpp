// Changes text by whole words. A size or a type that changes everywhere at once leaves a program valid, which a change
// of bytes hardly ever does.
#pragma once

#include <cctype>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/target.hpp"
#include "trials/random.hpp"

namespace fuzz {

class Mutator {
 public:
  explicit Mutator(const std::vector<std::string>& seeds) {
    std::set<std::string> known;
    for (const std::string& seed : seeds) {
      for (const std::string& word : words_of(seed)) {
        if (known.insert(word).second) vocabulary_[kind_of(word)].push_back(word);
      }
      for (const std::string& line : lines_of(seed)) lines_.push_back(line);
    }
  }

  std::string operator()(const std::string& text, trials::Random& random) const {
    for (int attempts = is_promising == nullptr || random.one_in(4) ? 1 : 10;;) {
      std::string changed = with_a_change(text, random);
      if (--attempts == 0 || (changed != text && is_promising(changed))) return changed;
    }
  }

 private:
  using Texts = std::vector<std::string>;

  std::string with_a_change(std::string text, trials::Random& random) const {
    if (text.empty()) return any_of(lines_, random);
    const int kind = random.below(12);
    if (kind < 7) return with_other_word(text, random, kind < 4);
    if (kind < 9) return with_other_brackets(text, random);
    if (kind < 11) return with_other_line(text, random);
    const auto at = static_cast<std::size_t>(random.below(std::ssize(text)));
    text[at] = static_cast<char>(random.one_in(2) ? random.below(256) : random.among({0, 1, 255}));
    return random.one_in(4) ? text.substr(0, at) : text;
  }

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  static bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }
  static const std::string& any_of(const Texts& texts, trials::Random& random) {
    return texts[static_cast<std::size_t>(random.below(std::ssize(texts)))];
  }

  /// Numbers, names and single characters. `4xi32` is three.
  static Texts words_of(std::string_view text) {
    Texts words;
    for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
      const bool follows_size = text[at] == 'x' && at > 0 && (is_digit(text[at - 1]) || text[at - 1] == '?');
      const bool is_name = (is_letter(text[at]) || text[at] == '%') && !follows_size;
      const auto goes_on = [&](char next) {
        return is_name ? is_letter(next) || is_digit(next) || next == '.' : is_digit(text[at]) && is_digit(next);
      };
      while (end < text.size() && goes_on(text[end])) ++end;
      words.emplace_back(text.substr(at, end - at));
    }
    return words;
  }

  static Texts lines_of(std::string_view text) {
    Texts lines;
    for (std::size_t at = 0; at < text.size(); at += lines.back().size()) {
      lines.emplace_back(text.substr(at, std::min(text.find('\n', at), text.size() - 1) + 1 - at));
    }
    return lines;
  }

  /// Words of one kind can stand for each other.
  static std::string kind_of(const std::string& word) {
    if (is_digit(word.back()) && !is_letter(word[0]) && word[0] != '%') return "number";
    if (word == "?") return "number";
    if (word[0] == '%') return "value";
    if (word.size() == 1) return "mark";
    if (word.find('.') != std::string::npos) return "op";
    if (word.find_first_of("0123456789") <= 2) return "type";
    return std::isupper(static_cast<unsigned char>(word[0])) != 0 ? "choice" : "name";
  }

  static std::string joined(const Texts& parts) {
    std::string text;
    for (const std::string& part : parts) text += part;
    return text;
  }

  std::string with_other_word(const std::string& text, trials::Random& random, bool everywhere) const {
    Texts words = words_of(text);
    const std::string wanted =
        random.among({"number", "number", "number", "type", "type", "op", "value", "choice", ""});
    std::size_t at = 0;
    for (int attempt = 0; attempt < 200 && (attempt == 0 || (!wanted.empty() && kind_of(words[at]) != wanted));
         ++attempt) {
      at = static_cast<std::size_t>(random.below(std::ssize(words)));
    }
    const std::string old = words[at], kind = kind_of(old);
    Texts near;
    for (const std::string& word : words) {
      if (word != old && kind_of(word) == kind) near.push_back(word);
    }
    const auto known = vocabulary_.find(kind);
    const bool stays_near = known == vocabulary_.end() || kind == "value" || random.one_in(4);
    if (stays_near && near.empty()) return text;
    std::string fresh = any_of(stays_near ? near : known->second, random);
    if (kind == "number" && random.one_in(2)) fresh = any_of(edges_, random);
    for (std::size_t other = 0; other < words.size(); ++other) {
      if (other == at || (everywhere && words[other] == old)) words[other] = fresh;
    }
    return joined(words);
  }

  /// Changes what one pair of angle brackets holds, wherever the same stands.
  std::string with_other_brackets(std::string text, trials::Random& random) const {
    const std::size_t open = text.find('<', static_cast<std::size_t>(random.below(std::ssize(text))));
    const std::size_t close = text.find('>', open);
    if (close == std::string::npos || close == open + 1) return text;
    const std::string inside = text.substr(open + 1, close - open - 1), old = "<" + inside + ">";
    const std::string axis = random.among({"0x", "1x", "3x", "70x", "?x"});
    const std::string fresh = "<" + (random.one_in(4) ? axis + inside : with_other_word(inside, random, false)) + ">";
    for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
      text.replace(at, old.size(), fresh);
    }
    return text;
  }

  std::string with_other_line(const std::string& text, trials::Random& random) const {
    Texts lines = lines_of(text);
    const auto place = lines.begin() + random.below(std::ssize(lines));
    if (random.one_in(3)) {
      lines.erase(place);
    } else {
      lines.insert(place, std::string(any_of(random.one_in(2) ? lines : lines_, random)));
    }
    return joined(lines);
  }

  Texts edges_ = {"0",
                  "0",
                  "1",
                  "2",
                  "3",
                  "?",
                  "?",
                  "-1",
                  "17",
                  "65",
                  "256",
                  "257",
                  "65536",
                  "2147483647",
                  "2147483648",
                  "1099511627776",
                  "72057594037927936",
                  "4611686018427387904",
                  "9223372036854775807",
                  "-9223372036854775808",
                  "18446744073709551615"};
  std::map<std::string, Texts> vocabulary_;
  Texts lines_;
};

}  // namespace fuzz
