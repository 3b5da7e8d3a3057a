"""He and Sun (2017): the F-score cost, the max-margin loss and vectors of Chinese units."""
