"""What marketers use: marts, cubes, training sets, scores, campaigns and the report."""
