"""Events sources that are typed, deduplicated and added up on Spark, where their files lie."""
