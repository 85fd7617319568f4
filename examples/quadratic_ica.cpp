// Independent components of the products of pixels are themselves products, of two Gabor-like
// filters. They answer lines and corners, and not the parts of those (Lindgren 2008, §5.2.1).

#include <striate/analysis.hpp>
#include <striate/striate.hpp>

#include "support/forms.hpp"
#include "support/photographs.hpp"

using namespace striate;
using namespace example;

using Method = Estimator<Linear<float, Quadratic<Image>>, NonGaussianity<Tanh>>;

namespace {

constexpr const char* source = "Lindgren 2008";

void write_forms(const std::filesystem::path& file, const std::vector<QuadraticForm>& forms) {
  const Index d = forms[0].h.rows();
  auto all = detail::make_tensor<float>(std::ssize(forms), d, d);
  for (float* next = all.data(); const QuadraticForm& form : forms) {
    next = std::copy_n(detail::cast<float>(form.h).data(), d * d, next);
  }
  write_npy(file, all);
}

/// Each form as a product of two filters.
void add_products(Results& results, const std::vector<QuadraticForm>& forms, const Shape& shape) {
  std::vector<ProductApproximation> products;
  std::vector<Vector<double>> filters;
  Series spectra{"", lines, {}, {}};
  for (const QuadraticForm& form : forms) {
    const auto& pair = products.emplace_back(product_approximation(form));
    filters.insert(filters.end(), {pair.plus, pair.minus});
    for (Index i = 0; i <= pair.eigenvalues.size() && products.size() <= 40; ++i) {
      spectra.x.emplace_back(static_cast<double>(i + 1));
      spectra.y.push_back(i < pair.eigenvalues.size()
                              ? std::optional(pair.eigenvalues(i) / pair.eigenvalues.norm())
                              : std::nullopt);
    }
  }
  const auto pictures = as_pictures(filters, shape);
  write_image(results.figure("pairs.png", "The two filters whose product is nearest to each form."),
              mosaic(pictures, in_groups(std::ssize(filters), 2)));

  const Column shares = each(products, &ProductApproximation::share);
  const Gaps gaps(measure_bank(pictures, {.gabor = false}),
                  [](Index i, Index j) { return i / 2 == j / 2; });
  draw_panels(
      results.figure("eigenvalues.svg",
                     "The eigenvalues of the first 40 forms, and the angle within each pair."),
      {panel({"rank", 0, static_cast<double>(volume(shape) + 1)}, {"eigenvalue over norm", -1, 1},
             {spectra}),
       histograms(orientation_gap, 9, {{"pairs", gaps.orientation}})});
  results.add(Claim{"two eigenvalues dominate each form", source,
                    "their median share of the squared eigenvalues", median(shares), above(0.75)});
  const Column opposed = each(products, [](const ProductApproximation& pair) {
    const Vector<double>& all = pair.eigenvalues;
    return all.size() > 1 && all(0) >= -all(all.size() - 2) && -all(all.size() - 1) >= all(1) ? 1.0
                                                                                              : 0.0;
  });
  results.add(Claim{"they have opposite signs", source, "share of forms whose two strongest do",
                    share(opposed, [](double x) { return x > 0; }), above(0.75)});
  const bool many = forms.size() >= 200;
  results.add(Claim{many ? "corners appear with many components, such as 400"
                         : "pairs mostly share an orientation with few components, such as 81",
                    source, "share of pairs over 45° apart",
                    share(gaps.orientation, [](double gap) { return gap > 45; }),
                    many ? above(0.25) : below(0.25)});
  results.report["median_product_error"] =
      json_of(median(each(products, &ProductApproximation::error)).value);
}

}  // namespace

int main(int argc, char** argv) {
  Command command("quadratic_ica", "Learns the independent components of products of pixels.");
  const Photographs photographs(
      command, {.size = 9,
                .count = 100'000,
                .preprocessing = {.whitening_cutoff = 0.39, .remove_mean = false}});
  QuadraticOptions expansion;
  command.add_flag("!--homogeneous", expansion.linear_terms, "Leave out the linear terms");
  command.add_option("--reduced", expansion.reduced,
                     "Whiten each patch, and expand this many principal directions [its pixels]");
  command.learns(1e-3, "81, or all if there are fewer");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Quadratic components of images");
    const Patches samples = photographs.draw(results);
    const Shape shape = samples.shape();

    // Form all products in patches of whitened images, and find independent components among the
    // strongest.
    expansion.whiten = expansion.reduced.has_value();
    const Index terms =
        Monomials{expansion.reduced.value_or(volume(shape)), expansion.linear_terms}.count();
    const auto fit =
        command.estimator<Method>({.model = expansion}, std::min<Index>(81, terms)).fit(samples);

    add_terms(results, fit.model);
    write_forms(results.file("forms.npy"), forms_of(fit.model, Space::samples));
    const auto forms = forms_of(fit.model, Space::whitened);
    add_products(results, forms, shape);
    add_extremes(results, forms, shape, std::sqrt(volume(shape)),
                 "Each unit's best and worst stimulus.");

    const Units units = units_of(fit.model);
    results.add(conjunctions(add_angles(results, units), source));
    results.add(Claim{"units are not phase-invariant", source,
                      "median of the least response to a grating over the greatest",
                      median(each(phase_tuning(units), &PhaseTuning::invariance)), below(0.5)});
    results.add(fit);
    results.publish();
  });
}
