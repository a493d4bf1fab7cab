from .frame import read_frame as read_frame
from .labelled import read_labelled as read_labelled
from .parquet import read_parquet as read_parquet
from .rds import read_rds as read_rds
from .text import read_text as read_text
from .workbook import read_workbook as read_workbook
