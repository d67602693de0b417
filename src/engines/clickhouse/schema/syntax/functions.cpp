#include <unordered_map>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/grammar.h"

namespace lockstep::schema::clickhouse {
namespace {

// The alias_to column of system.functions in ClickHouse 26.7, and the parser's spellings of dateAdd
// and dateSub. The server stores the name on the right.
constexpr std::string_view kAliases =
    "anova=analysisofvariance any_value=any any_value_respect_nulls=any_respect_nulls "
    "anylastrespectnulls=anylast_respect_nulls anyrespectnulls=any_respect_nulls "
    "anyvaluerespectnulls=any_respect_nulls approx_top_count=approx_top_k array_agg=grouparray "
    "array_concat_agg=grouparrayarray array_remove=arrayremove array_to_string=arraystringconcat "
    "arrayauc=arrayrocauc arrayprauc=arrayaucpr authuser=authenticateduser bit_and=groupbitand "
    "bit_or=groupbitor bit_xor=groupbitxor byteslice=substring cardinality=length "
    "casewithexpr=casewithexpression casewithoutexpr=multiif casewithoutexpression=multiif "
    "ceiling=ceil char_length=lengthutf8 character_length=lengthutf8 "
    "concat_ws=concatwithseparator connection_id=connectionid covar_pop=covarpop "
    "covar_samp=covarsamp curdate=today current_database=currentdatabase current_date=today "
    "current_query_id=currentqueryid current_schemas=currentschemas current_timestamp=now "
    "current_user=currentuser database=currentdatabase date_add=dateadd "
    "date_bin=tostartofinterval date_diff=datediff date_format=formatdatetime date_sub=datesub "
    "date_trunc=datetrunc day=todayofmonth dayofmonth=todayofmonth dayofweek=todayofweek "
    "dayofyear=todayofyear dense_rank=denserank distancecosine=cosinedistance "
    "distancecosinetransposed=cosinedistancetransposed distancel1=l1distance "
    "distancel2=l2distance distancel2squared=l2squareddistance "
    "distancel2transposed=l2distancetransposed distancelinf=linfdistance distancelp=lpdistance "
    "extractallgroups=extractallgroupsvertical first_value=any "
    "first_value_respect_nulls=any_respect_nulls firstvaluerespectnulls=any_respect_nulls "
    "flatten=arrayflatten format_bytes=formatreadablesize from_base64=base64decode "
    "from_days=fromdayssinceyearzero from_unixtime=fromunixtimestamp "
    "from_utc_timestamp=fromutctimestamp fullhostname=fqdn group_concat=groupconcat "
    "hasalltoken=hasalltokens hasanytoken=hasanytokens hour=tohour inet6_aton=ipv6stringtonum "
    "inet6_ntoa=ipv6numtostring inet_aton=ipv4stringtonum inet_ntoa=ipv4numtostring "
    "initial_query_id=initialqueryid initial_query_start_time=initialquerystarttime "
    "instr=positioncaseinsensitive isascii=isvalidascii json_array_length=jsonarraylength "
    "last_day=tolastdayofmonth last_value=anylast last_value_respect_nulls=anylast_respect_nulls "
    "lastvaluerespectnulls=anylast_respect_nulls lcase=lower levenshteindistance=editdistance "
    "levenshteindistanceutf8=editdistanceutf8 ln=log localtimestamp=now lpad=leftpad "
    "ltrim=trimleft lttb=largesttrianglethreebuckets map_from_arrays=mapfromarrays "
    "mapcontains=mapcontainskey mapfromstring=extractkeyvaluepairs matchphrase=hasphrase "
    "max_by=argmax median=quantile medianbfloat16=quantilebfloat16 "
    "medianbfloat16weighted=quantilebfloat16weighted mediandd=quantiledd "
    "mediandeterministic=quantiledeterministic medianexact=quantileexact "
    "medianexacthigh=quantileexacthigh medianexactlow=quantileexactlow "
    "medianexactweighted=quantileexactweighted "
    "medianexactweightedinterpolated=quantileexactweightedinterpolated mediangk=quantilegk "
    "medianinterpolatedweighted=quantileinterpolatedweighted mediantdigest=quantiletdigest "
    "mediantdigestweighted=quantiletdigestweighted mediantiming=quantiletiming "
    "mediantimingweighted=quantiletimingweighted microsecond=tomicrosecond mid=substring "
    "millisecond=tomillisecond min_by=argmin minsamplesizecontinous=minsamplesizecontinuous "
    "minute=tominute mismatches=bytehammingdistance mod=modulo modornull=moduloornull "
    "month=tomonth nanosecond=tonanosecond natural_sort_key=naturalsortkey "
    "normalizel1=l1normalize normalizel2=l2normalize normalizelinf=linfnormalize "
    "normalizelp=lpnormalize norml1=l1norm norml2=l2norm norml2squared=l2squarednorm "
    "normlinf=linfnorm normlp=lpnorm octet_length=length percent_rank=percentrank "
    "pmod=positivemodulo pmodornull=positivemoduloornull positive_modulo=positivemodulo "
    "positive_modulo_or_null=positivemoduloornull power=pow quarter=toquarter query_id=queryid "
    "rand32=rand regexp_extract=regexpextract regexp_instr=regexpposition regexp_matches=match "
    "regexp_replace=replaceregexpall regexp_substr=regexpextract regexpinstr=regexpposition "
    "removeaccentsutf8=removediacriticsutf8 replace=replaceall rpad=rightpad rtrim=trimright "
    "scalarproduct=dotproduct scalarproducttransposed=dotproducttransposed schema=currentdatabase "
    "second=tosecond session_user=currentuser splitbyalpha=alphatokens sqid=sqidencode "
    "st_asmvt=mvtencode st_asmvtgeom=mvtencodegeom st_linefromwkb=readwkblinestring "
    "st_mlinefromwkb=readwkbmultilinestring st_mpolyfromwkb=readwkbmultipolygon "
    "st_pointfromwkb=readwkbpoint st_polyfromwkb=readwkbpolygon std=stddevpop stddev=stddevsamp "
    "stddev_pop=stddevpop stddev_samp=stddevsamp str_to_date=parsedatetimeornull "
    "str_to_map=extractkeyvaluepairs string_agg=groupconcat substr=substring "
    "substring_index=substringindex time_bucket=tostartofinterval "
    "timeseriesidtotagsgroup=timeseriesidtogroup "
    "timeserieslasttogrid=timeseriesresampletogridwithstaleness "
    "timeseriestagsgrouptotags=timeseriesgrouptotags timestamp_add=dateadd "
    "timestamp_diff=datediff timestamp_sub=datesub timestampadd=dateadd timestampdiff=datediff "
    "timestampsub=datesub to_base64=base64encode to_days=todayssinceyearzero "
    "to_unixtime=parsedatetime to_utc_timestamp=toutctimestamp "
    "tostartoffiveminute=tostartoffiveminutes trim=trimboth truncate=trunc ucase=upper "
    "unnest=arrayjoin user=currentuser utc_timestamp=utctimestamp var_pop=varpop var_samp=varsamp "
    "vectordifference=tupleminus vectorsum=tupleplus visitparamextractbool=simplejsonextractbool "
    "visitparamextractfloat=simplejsonextractfloat visitparamextractint=simplejsonextractint "
    "visitparamextractraw=simplejsonextractraw visitparamextractstring=simplejsonextractstring "
    "visitparamextractuint=simplejsonextractuint visitparamhas=simplejsonhas week=toweek "
    "width_bucket=widthbucket yandexconsistenthash=kostikconsistenthash year=toyear "
    "yearweek=toyearweek ";

std::unordered_map<std::string, std::string> read_aliases() {
  std::unordered_map<std::string, std::string> aliases;
  for (const std::string& pair : split(trim(kAliases), ' ')) {
    const Texts sides = split(pair, '=');
    aliases.emplace(sides.at(0), sides.at(1));
  }
  return aliases;
}

}  // namespace

// No two of the server's functions differ in case alone.
std::string function_name(std::string_view written) {
  static const auto aliases = read_aliases();
  const std::string name = to_lower(written);
  const auto found = aliases.find(name);
  return found == aliases.end() ? shown_name(name) : found->second;
}

}  // namespace lockstep::schema::clickhouse
