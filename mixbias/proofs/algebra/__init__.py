"""The sign polynomial of any statistic that is algebraic in the means and covariances."""
