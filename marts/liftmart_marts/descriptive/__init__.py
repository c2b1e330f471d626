"""The marts that describe the business."""
