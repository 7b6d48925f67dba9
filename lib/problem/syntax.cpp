#include "problem/syntax.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <deque>
#include <map>
#include <utility>

#include "parallel/errors.hpp"
#include "problem/limits.hpp"
#include "problem/text.hpp"

namespace barron::formula {
namespace {

bool is_among(std::string_view letters, char letter) {
  return letters.contains(letter);
}
bool is_digit(char letter) {
  return std::isdigit(static_cast<unsigned char>(letter)) != 0;
}
bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// What people type, or paste from a paper, and what muparser reads.
constexpr auto kSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"**", "^"},
    {"−", "-"},
    {"–", "-"},
    {"×", "*"},
    {"·", "*"},
    {"⋅", "*"},
    {"∗", "*"},
    {"π", "pi"},
    {"²", "^2"},
    {"³", "^3"},
    {"≤", "<="},
    {"≥", ">="},
    {kFixedBlank, " "},
    {"\u2009", " "},
    {"\t", " "},
    {"\r", " "},
    {"\n", " "},
});

/// Joins the name at the end of `text` to the bracket that follows, in lower case, as muparser
/// needs.
void prepare_call(std::string& text) {
  text.erase(text.find_last_not_of(' ') + 1);
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_in_name).base();
  const std::string name(start, text.end());
  if (!is_name(name)) return;
  if (find_function(lower_case(name)) == nullptr) {
    std::vector<std::string> known;
    for (const Function& function : named_functions()) known.emplace_back(function.name);
    const std::string advice = suggestion(name, known);
    throw InputError(fmt::format("{} is not a function{}", in_quotes(name),
                                 advice.empty() ? "; a product needs a *" : advice));
  }
  text.replace(start, text.end(), lower_case(name));
}

std::string respelt(std::string_view text) {
  constexpr std::string_view kPunctuation = " .,+-*/^()<>=!&|?:";
  std::string plain;
  while (!text.empty()) {
    const auto* spelling = std::ranges::find_if(
        kSpellings, [&](const auto& entry) { return text.starts_with(entry.first); });
    if (spelling != kSpellings.end()) {
      plain += spelling->second;
      text.remove_prefix(spelling->first.size());
      continue;
    }
    if (!is_in_name(text[0]) && !is_among(kPunctuation, text[0])) {
      throw InputError("a formula cannot contain the first character of " + in_quotes(text));
    }
    if (text[0] == '(') prepare_call(plain);
    plain += text[0];
    text.remove_prefix(1);
  }
  return plain;
}

/// Whether a sign after `before` surely adds or subtracts. After an e it may be an exponent's.
bool ends_a_term(std::string_view before) {
  if (before.empty()) return false;
  const char last = before.back();
  return last == ')' || (is_in_name(last) && last != 'e' && last != 'E');
}

/// Refuses brackets that do not match, and a < x < b, which muparser would read as (a < x) < b.
void check_structure(std::string_view text) {
  std::vector<bool> has_compared{false};  // For the formula, and for each open bracket.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(') has_compared.push_back(false);
    if (letter == ')') has_compared.pop_back();
    if (has_compared.size() > kMostNesting + 1) {
      throw InputError(fmt::format("brackets are nested more than {} deep", kMostNesting));
    }
    if (has_compared.empty()) {
      throw InputError("no opening bracket matches the one at " + in_quotes(text.substr(at)));
    }
    if (is_among("&|?:,", letter)) has_compared.back() = false;
    if (!is_among("<>", letter)) continue;
    if (has_compared.back()) throw InputError("comparisons do not chain; write a<x && x<b");
    has_compared.back() = true;
  }
  if (has_compared.size() > 1) throw InputError("a closing bracket is missing");
}

/// Cuts a long sum into shorter ones: muparser's time is quadratic in the length, and it stops at
/// 20,000 characters. Each later piece starts with its sign.
std::vector<std::string_view> pieces_of_sum(std::string_view text) {
  constexpr std::size_t kPieceLength = 1000;
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  std::size_t depth = 0;
  bool is_sum = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(') ++depth;
    if (letter == ')') --depth;
    if (depth > 0) continue;
    is_sum = is_sum && !is_among("<>=&|?:,", letter);
    if ((letter == '+' || letter == '-') && at - start >= kPieceLength &&
        ends_a_term(trimmed(text.substr(start, at - start)))) {
      pieces.push_back(text.substr(start, at - start));
      start = at;
    }
  }
  pieces.push_back(text.substr(start));
  return is_sum ? pieces : std::vector{text};
}

std::string explanation(const mu::ParserError& error, std::string_view text) {
  // muparser reports the start of some tokens and the end of others.
  const std::size_t reported = static_cast<std::size_t>(std::max(error.GetPos(), 0));
  constexpr std::size_t kContext = 20;
  const std::size_t from = std::min(reported - std::min(reported, kContext), text.size());
  const std::string place = in_quotes(text.substr(from, 2 * kContext));
  switch (error.GetCode()) {
    case mu::ecEXPRESSION_TOO_LONG:
      return fmt::format("a term is longer than {} characters; name parts of it with --define",
                         mu::MaxLenExpression);
    case mu::ecUNEXPECTED_EOF:
      return "the formula ends too early: " + place;
    case mu::ecUNEXPECTED_VAL:
    case mu::ecUNEXPECTED_VAR:
    case mu::ecUNEXPECTED_FUN:
      return "an operator is missing in " + place + "; a product needs a *";
    case mu::ecUNEXPECTED_PARENS:
      return "a value or an operator is missing beside a bracket in " + place;
    case mu::ecUNEXPECTED_ARG:
    case mu::ecUNEXPECTED_ARG_SEP:
      return "a comma is out of place in " + place + "; decimals take a point";
    case mu::ecMISSING_ELSE_CLAUSE:
    case mu::ecMISPLACED_COLON:
    case mu::ecUNEXPECTED_CONDITIONAL:
      return "a choice is written CONDITION ? A : B, not as in " + place;
    case mu::ecTOO_FEW_PARAMS:
      return "an argument is missing in " + place;
    default:
      return "cannot read " + place;
  }
}

Call operator_call(std::string_view symbol) {
  const Function* function = find_function(symbol);
  return {function, function->arguments};
}

/// muparser, used for its bytecode alone: it folds nothing, and its functions are never called.
class Reader {
 public:
  Reader() {
    parser_.EnableOptimizer(false);
    parser_.ClearConst();
    parser_.ClearFun();
    const mu::multfun_userdata_type never_called = [](void*, const double*, int) { return 0.0; };
    for (const Function& function : named_functions()) {
      // NOLINTNEXTLINE(*-const-cast): muparser hands the pointer back untouched.
      void* identity = const_cast<Function*>(&function);
      parser_.DefineFunUserData(std::string(function.name), never_called, identity, false);
    }
    parser_.SetVarFactory(add_name, this);
  }

  void read(const std::string& text, std::vector<Token>& tokens) {
    try {
      parser_.SetExpr(text);
      parser_.GetUsedVar();
    } catch (const mu::ParserError& error) {
      throw InputError(explanation(error, text));
    }
    if (parser_.GetNumResults() != 1) {
      throw InputError(in_quotes(text) + " is a list, not a formula; decimals take a point");
    }
    const mu::ParserByteCode& code = parser_.GetByteCode();
    for (const mu::SToken& token : std::span(code.GetBase(), code.GetSize())) append(token, tokens);
  }

 private:
  static double* add_name(const char* name, void* reader) {
    Reader& self = *static_cast<Reader*>(reader);
    double* address = &self.values_.emplace_back();
    self.names_[address] = name;
    return address;
  }

  static void append_call(const mu::SToken& token, std::vector<Token>& tokens) {
    const auto* function = static_cast<const Function*>(token.Fun.cb._pUserData);
    if (function == nullptr) {  // One of muparser's own two signs.
      if (token.Fun.cb.call_fun<1>(1.0) < 0) tokens.emplace_back(operator_call("(-)"));
      return;
    }
    const auto given = static_cast<std::size_t>(std::abs(token.Fun.argc));
    if (function->arguments != Function::kAnyNumber && given != function->arguments) {
      throw InputError(fmt::format("{} takes {} argument{}, not {}", function->name,
                                   function->arguments, function->arguments == 1 ? "" : "s",
                                   given));
    }
    tokens.emplace_back(Call{function, given});
  }

  void append(const mu::SToken& token, std::vector<Token>& tokens) const {
    if (token.Cmd == mu::cmASSIGN) throw InputError("a formula cannot assign; == compares");
    if (token.Cmd < mu::cmASSIGN)
      tokens.emplace_back(operator_call(parser_.GetOprtDef()[token.Cmd]));
    if (token.Cmd == mu::cmENDIF) tokens.emplace_back(operator_call("?"));
    if (token.Cmd == mu::cmVAL) tokens.emplace_back(token.Val.data2);
    if (token.Cmd == mu::cmVAR) tokens.emplace_back(names_.at(token.Val.ptr));
    if (token.Cmd == mu::cmFUNC) append_call(token, tokens);
  }

  mu::Parser parser_;
  std::deque<double> values_;  ///< The bytecode knows a name by the address of its value.
  std::map<const double*, std::string> names_;
};

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_in_name);
}

std::vector<Token> parse(std::string_view text) {
  if (text.size() > kMostFormulaLength) {
    throw InputError(fmt::format("the formula is longer than {} characters", kMostFormulaLength));
  }
  const std::string plain = respelt(text);
  if (trimmed(plain).empty()) throw InputError("the formula is empty");
  check_structure(plain);
  Reader reader;
  std::vector<Token> tokens;
  for (const std::string_view piece : pieces_of_sum(plain)) {
    const bool is_first = tokens.empty();
    reader.read((is_first ? "" : "0") + std::string(piece), tokens);
    if (!is_first) tokens.emplace_back(operator_call("+"));
  }
  return tokens;
}

}  // namespace barron::formula
