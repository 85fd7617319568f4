// Each of these must fail to compile.

#include <striate/methods.hpp>

using namespace striate;

#if defined(LACKS_TwoSided)
Estimator<Linear<float>, Likelihood<Tanh>, FixedPoint> estimator;
#elif defined(LACKS_LogDensity)
Estimator<Linear<float>, Likelihood<Gauss> > estimator;
#elif defined(LACKS_Nonlinearity)
Estimator<Linear<float>, NonGaussianity<int> > estimator;
#elif defined(LACKS_InferredBy)
Estimator<Overcomplete<float>, Sparsity<Cauchy>, Alternating<Lasso> > estimator;
#endif
